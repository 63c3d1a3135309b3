// `multipart/form-data`, in both directions.
import { decode, encode } from "../buffer/encodings";
import { host } from "../link";
import { Blob, File } from "./blob";
import { FormData } from "./form-data";
import { decodeUtf8 } from "./utf8";

const withCrlf = (text: string) => text.replace(/\r\n?|\n/g, "\r\n");
const escapeName = (name: string) => name.replace(/[\r\n"]/g, encodeURIComponent);
const unescapeName = (name: string) => name.replace(/%0D|%0A|%22/gi, decodeURIComponent);

/** The blob's type is the `Content-Type` to send. */
export function encodeMultipart(form: FormData): Blob {
  const boundary = `----formdata-${host.randomBytes(12).toHex()}`;
  const parts = [...form].flatMap(([name, value]) => {
    const start = `--${boundary}\r\nContent-Disposition: form-data; name="${escapeName(withCrlf(name))}"`;
    if (typeof value === "string") return [`${start}\r\n\r\n${withCrlf(value)}\r\n`];
    const type = value.type || "application/octet-stream";
    return [`${start}; filename="${escapeName(value.name)}"\r\nContent-Type: ${type}\r\n\r\n`, value, "\r\n"];
  });
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

function parameterOf(header: string, name: string): string | undefined {
  const found = new RegExp(`;\\s*${name}=(?:"([^"]*)"|([^;\\s]*))`, "i").exec(header);
  return found?.[1] ?? found?.[2];
}

export function decodeMultipart(bytes: Uint8Array, contentType: string): FormData {
  const malformed = () => new TypeError("Failed to parse body as FormData.");
  const boundary = parameterOf(contentType, "boundary");
  if (!boundary) throw malformed();
  // As Latin-1, each byte is one character, so binary parts survive being split as text.
  const parts = `\r\n${decode(bytes, "latin1")}`.split(`\r\n--${boundary}`).slice(1);
  if (!parts.pop()?.startsWith("--")) throw malformed();

  const form = new FormData();
  for (const part of parts) {
    const headEnd = part.indexOf("\r\n\r\n");
    if (headEnd < 0) throw malformed();
    const head = decodeUtf8(encode(part.slice(0, headEnd), "latin1"));
    const content = encode(part.slice(headEnd + 4), "latin1");
    const disposition = /^content-disposition:.*/im.exec(head)?.[0] ?? "";
    const name = parameterOf(disposition, "name");
    const filename = parameterOf(disposition, "filename");
    if (name === undefined) throw malformed();
    const type = /^content-type:(.*)/im.exec(head)?.[1]?.trim() ?? "text/plain";
    form.append(
      unescapeName(name),
      filename === undefined ? decodeUtf8(content) : new File([content], unescapeName(filename), { type }),
    );
  }
  return form;
}
