// Spends its time in the loop of spin. With an argument it says so when that is compiled, and goes on for ever.
function spin(n) {
  let x = 1;
  for (let i = 0; i < n; i++) x = (Math.imul(x, 31) + i) ^ (x >> 7);
  return x;
}

// Called through a table, so that the loop is not inlined into the script.
const work = [spin, Math.abs, Math.sign, Math.trunc, Math.sqrt];
for (let i = 0; i < 5000 || process.argv[2]; i++) {
  work[i % work.length](200000);
  if (i === 1000 && process.argv[2]) require("fs").writeFileSync(process.argv[2], `${process.pid}`);
}
console.log("done");
