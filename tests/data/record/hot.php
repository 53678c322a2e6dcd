<?php
function spin(int $count): int
{
    $hash = 1;
    for ($i = 0; $i < $count; $i++) {
        $hash = ($hash * 7919 + $i) & 0xfffff;
    }
    return $hash;
}
spin(100000000);
