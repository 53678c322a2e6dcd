import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Gets poke() compiled, then has it store to address 0. */
public class Crash {
    static Unsafe unsafe;

    static long poke(long address, long value) {
        long mixed = value * 0x9E3779B97F4A7C15L;
        unsafe.putLong(address, mixed);
        return mixed + 1;
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = (Unsafe) field.get(null);
        long block = unsafe.allocateMemory(8);
        long sum = 0;
        for (int i = 0; i < 40000; i++) {
            sum += poke(block, i);
        }
        System.out.println(poke(0, sum));
    }
}
