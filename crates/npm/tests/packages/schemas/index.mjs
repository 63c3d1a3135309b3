import { jsonSchema } from "ai";
import { z as z4 } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod-3";

const echo = (inputSchema) => ({ description: "Returns its arguments", inputSchema, execute: (params) => params });

const search = (z) =>
  z.object({
    query: z.string().min(2).describe("What to look for"),
    site: z.string().url().optional(),
    limit: z.number().int().min(1).max(9).default(5),
    order: z.enum(["new", "old"]).nullable().optional(),
    filter: z.object({ tags: z.array(z.string()).min(1) }).optional(),
  });

const tree = z3.lazy(() => z3.object({ children: z3.array(tree) }));
const newTree = () => z3.object({ next: z3.lazy(newTree).optional() });
const plain = { type: "object", required: ["query"], properties: { query: { type: "string", description: "What to look for" } } };

export const zod3 = echo(search(z3));
export const zod4 = echo(search(z4));
export const zodMini = echo(mini.object({ query: mini.string().register(mini.globalRegistry, { description: "What to look for" }) }));
export const aiSdk = echo(jsonSchema(plain));
export const json = echo(plain);
export const endless = echo(newTree());
export const strict = echo(z3.object({ count: z3.bigint().min(1n) }).strict());
export const recursive = echo(tree);
