export const double = { description: "Doubles a number", execute: ({ number }) => ({ twice: number * 2 }) };
