// The tools that one customer sees.
import { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { createInvoice, deleteInvoice, exportInvoice, getInvoice, getJob, listInvoices, sendInvoice } from "./invoices.mjs";

const Status = z.enum(["draft", "sent", "paid"]);
const Invoice = z.object({
  id: z.string(),
  customer: z.string(),
  recipient: z.string(),
  item: z.string(),
  quantity: z.int(),
  total_cents: z.int(),
  status: Status,
});
const Job = z.object({ id: z.string(), customer: z.string(), status: z.enum(["running", "done", "failed"]), file: z.string().nullable() });
const InvoiceId = z.object({ id: z.string().describe("The invoice's id, such as INV-1001") });

const READS = { readOnlyHint: true };
const ADDS = { readOnlyHint: false, destructiveHint: false };

const TOOLS = {
  create_invoice: {
    description: "Creates a draft invoice for one item, and works out its total",
    inputSchema: z.object({
      recipient: z.email().describe("The address that the invoice is sent to"),
      item: z.string().min(1).max(200).describe("What was sold"),
      quantity: z.int().min(1).max(10_000).describe("How many were sold"),
      unit_price_cents: z.int().min(0).max(100_000_000).describe("The price of one, in cents"),
      discount_percent: z.number().min(0).max(100).default(0).describe("The discount on the whole invoice"),
    }),
    outputSchema: Invoice,
    annotations: ADDS,
    handle: createInvoice,
  },
  get_invoice: {
    description: "Gives one invoice, with its total and its status",
    inputSchema: InvoiceId,
    outputSchema: Invoice,
    annotations: READS,
    handle: getInvoice,
  },
  list_invoices: {
    description: "Lists the customer's invoices, oldest first, one page at a time",
    inputSchema: z.object({
      status: Status.optional().describe("List only the invoices with this status"),
      limit: z.int().min(1).max(100).default(20).describe("The size of a page"),
      cursor: z.string().regex(/^\d+$/).optional().describe("The next_cursor of the previous page"),
    }),
    outputSchema: z.object({ invoices: z.array(Invoice), next_cursor: z.string().nullable() }),
    annotations: READS,
    handle: listInvoices,
  },
  send_invoice: {
    description: "Emails a draft invoice to its recipient. An invoice can be sent only once",
    inputSchema: InvoiceId,
    outputSchema: Invoice,
    annotations: ADDS,
    handle: sendInvoice,
  },
  export_invoice: {
    description: "Starts a job that writes an invoice as a PDF file. Use get_job to follow it",
    inputSchema: InvoiceId,
    outputSchema: Job,
    annotations: ADDS,
    handle: exportInvoice,
  },
  get_job: {
    description: "Gives the status of an export job, and its file when it is done",
    inputSchema: z.object({ id: z.string().describe("The job's id, from export_invoice") }),
    outputSchema: Job,
    annotations: READS,
    handle: getJob,
  },
  delete_invoice: {
    description: "Deletes an invoice. This cannot be undone",
    inputSchema: InvoiceId,
    outputSchema: z.object({ deleted: z.string() }),
    annotations: { readOnlyHint: false, destructiveHint: true },
    handle: deleteInvoice,
  },
};

export function createTools(customer) {
  const server = new McpServer({ name: "invoices", version: "1.0.0" });
  for (const [name, { handle, ...definition }] of Object.entries(TOOLS)) {
    server.registerTool(name, definition, async (args) => {
      const result = await handle(customer, args);
      return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result };
    });
  }
  return server;
}
