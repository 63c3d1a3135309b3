async function execute() {
  return { sum: 2 + 3 };
}
