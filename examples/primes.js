// node.dump holds the records of this function from "node --perf-prof primes.js" (Node 24).
function countPrimes(limit) {
  let count = 0;
  for (let n = 2; n < limit; n++) {
    let isPrime = true;
    for (let d = 2; d * d <= n && isPrime; d++) isPrime = n % d !== 0;
    if (isPrime) count++;
  }
  return count;
}

for (let i = 0; i < 200; i++) countPrimes(2000);
