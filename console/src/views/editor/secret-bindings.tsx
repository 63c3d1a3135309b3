import type { Api } from "../../api/client";
import { asText } from "../../format";
import { Button, Input } from "../../ui/controls";

type Secrets = Api["Definition"]["secrets"];

/** The fields that the code reads from the second parameter of `execute`, as far as its text shows. */
function configFieldsIn(code: string): string[] {
  const signature = /\bexecute\b[^(\n]*\((?:\{[^}]*\}|[^,(){}])*,\s*(\{[^}]*\}|[A-Za-z_]\w*)/;
  const parameter = signature.exec(code)?.[1];
  if (!parameter) return [];
  const all = (pattern: string) => [...code.matchAll(new RegExp(pattern, "g"))].map((match) => match[1] ?? "");
  const destructured = (pattern: string) => pattern.split(",").flatMap((part) => /^\W*(\w+)/.exec(part)?.[1] ?? []);
  if (parameter.startsWith("{")) return destructured(parameter);
  const fields = all(`(?<![.\\w])${parameter}(?:\\??\\.|\\[["'])(\\w+)`);
  return [...new Set([...fields, ...all(`\\{([^{}]*)\\}\\s*=\\s*${parameter}\\b(?![.[])`).flatMap(destructured)])];
}

const secretNameFor = (field: string) => field.replace(/([a-z\d])([A-Z])/g, "$1_$2").toUpperCase();

interface Props {
  code: string;
  secrets: Secrets;
  onChange(secrets: Secrets): void;
}

/** Which of the workspace's secrets the saved tool gets in `config`. */
export function SecretBindings({ code, secrets = {}, onChange }: Props) {
  const bind = (field: string, secret: string) => onChange({ ...secrets, [field]: `\${${secret}}` });
  function remove(field: string) {
    const rest = Object.entries(secrets).filter(([other]) => other !== field);
    onChange(rest.length > 0 ? Object.fromEntries(rest) : undefined);
  }
  const unbound = configFieldsIn(code).filter((field) => !Object.hasOwn(secrets, field));
  return (
    <>
      {Object.entries(secrets).map(([field, value]) => {
        const secret = /^\$\{(\w*)\}$/.exec(asText(value))?.[1];
        return (
          <div key={field} className="row bottom">
            <div className="grow">
              {secret === undefined ? (
                <Input label={`Value of config.${field}`} readOnly value={asText(value)} />
              ) : (
                <Input
                  label={`Secret for config.${field}`}
                  required
                  value={secret}
                  onChange={({ target }) => bind(field, target.value.replace(/\W/g, ""))}
                />
              )}
            </div>
            <Button aria-label={`Remove config.${field}`} onClick={() => remove(field)}>
              Remove
            </Button>
          </div>
        );
      })}
      {unbound.map((field) => (
        <p key={field} className="note warning">
          The code reads <code>config.{field}</code>, which nothing supplies once the tool is saved.{" "}
          <Button className="compact" onClick={() => bind(field, secretNameFor(field))}>
            Use the secret {secretNameFor(field)}
          </Button>
        </p>
      ))}
    </>
  );
}
