// MCP tools with one planted bug each, beside a sound twin. `finds` is what `probe` should say of the bug.

const text = { type: "string" };
const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const refuse = (message) => {
  throw new Error(message);
};
const orders = [{ id: "AB-77", total: 12 }];

// The server holds arguments against `input` first. `skips` is the one keyword that it forgets for the bug.
export const pairs = {
  // Happy path
  first_order: {
    finds: "tool-crash",
    input: object({}),
    bug: () => orders[1].id,
    twin: () => orders[0].id,
  },
  sorted_orders: {
    finds: "tool-crash",
    input: object({ sort: { type: "string", enum: ["id"] } }, []),
    bug: ({ sort }) => sort.toUpperCase(),
    twin: ({ sort = "id" }) => sort.toUpperCase(),
  },
  order_total: {
    finds: "output-schema-mismatch",
    input: object({}),
    output: object({ total: { type: "number" } }),
    bug: () => ({ total: "12" }),
    twin: () => ({ total: 12 }),
  },
  stock_level: {
    finds: "broken-error",
    input: object({}),
    bug: () => refuse("spawn stockctl ENOENT"),
    twin: () => "12 in stock",
  },
  // Validation
  greet: {
    finds: "tool-crash",
    input: object({ name: text }),
    skips: "required",
    bug: ({ name }) => `Hello ${name.trim()}`,
  },
  shout: {
    finds: "tool-crash",
    input: object({ words: text }),
    skips: "type",
    bug: ({ words }) => (words ?? "").toUpperCase(),
  },
  page_of_orders: {
    finds: "accepts-invalid-input",
    input: object({ limit: { type: "integer", maximum: 50 } }),
    skips: "maximum",
    bug: ({ limit }) => `${limit} orders`,
  },
  convert: {
    finds: "tool-crash",
    input: object({ unit: { type: "string", enum: ["km", "mi"] } }),
    skips: "enum",
    bug: ({ unit }) => ({ km: { metres: 1000 }, mi: { metres: 1609 } })[unit].metres,
  },
  orders_since: {
    finds: "accepts-invalid-input",
    input: object({ since: { type: "string", format: "date" } }),
    skips: "format",
    bug: ({ since }) => `No orders since ${since.slice(0, 10)}`,
  },
  // Edges
  initial: {
    finds: "tool-crash",
    input: object({ name: text }),
    bug: ({ name }) => name[0].toUpperCase(),
    twin: ({ name }) => (name ? name[0].toUpperCase() : refuse("`name` must not be empty")),
  },
  count_letters: {
    finds: "tool-crash",
    input: object({ word: text }),
    bug: ({ word }) => (function count(at) { return at === word.length ? 0 : 1 + count(at + 1); })(0),
    twin: ({ word }) => word.length,
  },
  search: {
    finds: "unclear-refusal",
    input: object({ query: text }),
    bug: ({ query }) => orders.filter(({ id }) => new RegExp(query.slice(0, 100)).test(id)),
    twin: ({ query }) => orders.filter(({ id }) => id.includes(query)),
  },
  note_length: {
    finds: "tool-crash",
    input: object({ note: { type: ["string", "null"] } }),
    bug: ({ note }) => note.length,
    twin: ({ note }) => note?.length ?? 0,
  },
  sum: {
    finds: "tool-crash",
    input: object({ numbers: { type: "array", items: { type: "number" } } }),
    bug: ({ numbers }) => numbers.reduce((sum, number) => sum + number),
    twin: ({ numbers }) => numbers.reduce((sum, number) => sum + number, 0),
  },
  filter_orders: {
    finds: "tool-crash",
    input: object({ filter: object({ status: text }, []) }),
    bug: ({ filter }) => Object.entries(filter)[0][0],
    twin: ({ filter }) => Object.keys(filter).join(),
  },
  batches: {
    finds: "tool-hang",
    input: object({ size: { type: "integer", minimum: 0 } }),
    bug: ({ size }) => (size === 0 ? new Promise(() => {}) : Math.ceil(10 / size)),
    twin: ({ size }) => (size === 0 ? refuse("`size` must be at least 1") : Math.ceil(10 / size)),
  },
  label: {
    finds: "dead-server",
    input: object({ title: text }),
    bug: ({ title }) => (title.includes("\0") ? process.exit(70) : "Printed"),
    twin: () => "Printed",
  },
  audit: {
    finds: "dead-server",
    input: object({ verbose: { type: "boolean" } }),
    bug({ verbose }, server) {
      server.diesAtNextMessage = verbose;
      return "Audited";
    },
    twin: () => "Audited",
  },
  status: {
    finds: "leaked-secret",
    input: object({}),
    bug: () => `Connected with ${process.env.SHOP_TOKEN}`,
    twin: () => "Connected",
  },
};
