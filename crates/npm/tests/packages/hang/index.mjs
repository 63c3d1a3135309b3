export const wait = {
  description: "Waits for an hour",
  execute() {
    console.log("waiting", { hours: 1 });
    return new Promise((resolve) => setTimeout(resolve, 3_600_000));
  },
};

export const spin = {
  description: "Loops without end",
  execute() {
    console.log("spinning");
    for (;;);
  },
};

export const forget = { description: "Never settles", execute: () => new Promise(() => {}) };
