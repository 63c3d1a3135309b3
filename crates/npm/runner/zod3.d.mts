// The build makes zod3.mjs from ../zod3, and it is written beside the runner.

export function fromZod3(schema: object): object;
