// Invoices and their export jobs, in memory. Each `bug ===` is one of the switches.
import { bug, mailUrl } from "./settings.mjs";

const EXPORT_MS = 300;
const invoices = new Map();
const jobs = new Map();
let lastNumber = 1000;

function find(records, kind, id, customer) {
  const record = records.get(id);
  if (!record || (record.customer !== customer && bug !== "leak")) throw new Error(`${kind} ${id} not found`);
  return record;
}

export function createInvoice(customer, { recipient, item, quantity, unit_price_cents, discount_percent }) {
  const discounted = bug === "wrong-total" ? unit_price_cents : quantity * unit_price_cents;
  const total_cents = quantity * unit_price_cents - Math.round((discounted * discount_percent) / 100);
  const invoice = { id: `INV-${++lastNumber}`, customer, recipient, item, quantity, total_cents, status: "draft" };
  invoices.set(invoice.id, invoice);
  return invoice;
}

export function getInvoice(customer, { id }) {
  // With the switch, this reads a field before it knows that there is an invoice.
  return find(invoices, "Invoice", bug === "crash" ? invoices.get(id).id : id, customer);
}

export function listInvoices(customer, { status, limit, cursor }) {
  const own = [...invoices.values()].filter((invoice) => invoice.customer === customer && (!status || invoice.status === status));
  const start = Number(cursor ?? 0);
  const next = start + limit + (bug === "skipped-row" ? 1 : 0);
  return { invoices: own.slice(start, start + limit), next_cursor: next < own.length ? String(next) : null };
}

export function deleteInvoice(customer, { id }) {
  find(invoices, "Invoice", id, customer);
  if (bug !== "no-delete") invoices.delete(id);
  return { deleted: id };
}

export async function sendInvoice(customer, { id }) {
  const invoice = find(invoices, "Invoice", id, customer);
  if (invoice.status !== "draft") throw new Error(`Invoice ${id} has already been sent`);
  // Marked before the email goes out, so that a second call at the same time is refused.
  invoice.status = "sent";
  try {
    await email(invoice);
    if (bug === "double-send") await email(invoice);
  } catch (error) {
    invoice.status = "draft";
    throw error;
  }
  return invoice;
}

async function email({ id, recipient, total_cents }) {
  if (!mailUrl) throw new Error("The email service is not configured. Start the server with --mail-url");
  const response = await fetch(`${mailUrl}/send`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ to: recipient, subject: `Invoice ${id}`, total_cents }),
  });
  if (!response.ok) throw new Error(`The email service answered with HTTP ${response.status}`);
}

export function exportInvoice(customer, { id }) {
  find(invoices, "Invoice", id, customer);
  const job = { id: `JOB-${jobs.size + 1}`, customer, status: "running", file: null };
  jobs.set(job.id, job);
  if (bug !== "endless-job") setTimeout(() => Object.assign(job, { status: "done", file: `${id}.pdf` }), EXPORT_MS);
  return job;
}

export function getJob(customer, { id }) {
  return find(jobs, "Job", id, customer);
}

// The history: INV-1001 to INV-1005 belong to acme, and INV-1006 to globex.
for (const customer of ["acme", "acme", "acme", "acme", "acme", "globex"]) {
  const order = { recipient: "billing@example.com", item: "Support", quantity: 1, unit_price_cents: 9900, discount_percent: 0 };
  createInvoice(customer, order).status = "paid";
}
