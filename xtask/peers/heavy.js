async function execute() {
  let primes = 0;
  for (let number = 2; number < 400_000; number++) {
    let divisor = 2;
    while (divisor * divisor <= number && number % divisor !== 0) divisor++;
    if (divisor * divisor > number) primes++;
  }
  return { primes };
}
