export const crash = {
  description: "Has a bug",
  execute: (params) => params.missing.length,
};
