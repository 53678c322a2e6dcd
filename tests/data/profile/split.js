// Three parts of the time go to heavy and one to light, which do the same work. Likewise, often
// has the runtime search three times as much as seldom does.
function heavy(x) {
  for (let i = 0; i < 3000; i++) x = (Math.imul(x ^ (x >>> 7), 31) + i) | 0;
  return x;
}

function light(x) {
  for (let i = 0; i < 1000; i++) x = (Math.imul(x ^ (x >>> 9), 33) + i) | 0;
  return x;
}

function both(x) {
  return light(heavy(x));
}

const numbers = Array.from({ length: 3000 }, (_, i) => i);

function often(x) {
  return x + numbers.lastIndexOf(0);
}

function seldom(x) {
  return x + numbers.lastIndexOf(2000);
}

let x = 1;
for (let i = 0; i < 50000; i++) x = seldom(often(both(x)));
console.log(x);
