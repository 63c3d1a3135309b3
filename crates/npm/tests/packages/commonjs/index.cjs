const { double } = require("./double.cjs");

module.exports = Object.fromEntries([["twice", () => ({ description: "Doubles", execute: ({ n }) => double(n) })]]);
