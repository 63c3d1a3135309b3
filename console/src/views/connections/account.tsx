import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { commaList, text, time } from "../../format";
import { Action, Form, Input, Select, ShownOnce } from "../../ui/controls";
import { Card, Facts, Loaded } from "../../ui/page";
import { Status } from "../../ui/status";

type Type = NonNullable<Api["AccountDefinition"]["type"]>;
const TYPES: [Type, string][] = [
  ["password", "Generated password"],
  ["oauth", "OAuth consent"],
  ["client_credentials", "Client id and secret"],
  ["bearer", "Fixed token"],
];

export function TestAccount({ connector }: { connector: Api["Connector"] }) {
  const { auth, url } = connector.definition;
  const name = typeof auth === "string" ? auth : auth && connector.name;
  const account = useQuery(apiQuery("GET /api/test-accounts/{name}", name ? { name } : skipToken));
  const [password, setPassword] = useState<string>();
  const generate = async (name: string, username?: string) =>
    setPassword((await api("POST /api/test-accounts/{name}/password", { name }, { username })).password);
  return (
    <Card title="Test account" about={`Who checks sign in as at ${text(url)}.`}>
      {password && <ShownOnce what="password" value={password} />}
      {password && <p className="muted">Set it as this account's password at the service.</p>}
      {name ? (
        <Loaded of={account}>
          {(account) => <Existing account={account} connector={connector} generate={generate} />}
        </Loaded>
      ) : (
        <SetUp connector={connector} generate={generate} />
      )}
    </Card>
  );
}

interface Props {
  connector: Api["Connector"];
  generate(name: string, username?: string): Promise<void>;
}

const attach = ({ name, definition, latestVersion }: Api["Connector"], auth?: string) =>
  api("PUT /api/connectors/{name}", { name, base_version: latestVersion }, { ...definition, auth });

function Existing({ account, connector, generate }: Props & { account: Api["TestAccount"] }) {
  const { name, username, consent, passwordSetAt, definition } = account;
  const giveConsent = async () =>
    location.assign((await api("POST /api/test-accounts/{name}/consent", { name }, { connector: connector.name })).url);
  return (
    <>
      <Facts
        of={{
          Account: name,
          Type: definition.type,
          Username: username,
          "Password made": passwordSetAt && time(passwordSetAt),
          Consent: consent !== "not_needed" && <Status of={consent} />,
        }}
      />
      <div className="row">
        {consent !== "not_needed" && (
          <Action primary={consent !== "given"} needs="admin" run={giveConsent}>
            Give consent
          </Action>
        )}
        {definition.type === "password" && (
          <Action
            needs="admin"
            confirm="Checks fail until the new password is set at the service. Go on?"
            run={() => generate(name, username ?? undefined)}
          >
            Make a new password
          </Action>
        )}
        <Action run={() => attach(connector)} confirm={`Check ${connector.name} without ${name}?`}>
          Stop using it
        </Action>
      </div>
    </>
  );
}

function SetUp({ connector, generate }: Props) {
  const [type, setType] = useState<Type>("password");
  const [name, setName] = useState("");
  const accounts = useQuery(apiQuery("GET /api/test-accounts", { limit: 1000 })).data?.data;
  const exists = accounts?.some((account) => account.name === name);
  async function save(field: (name: string) => string) {
    const given = ["username", "token", "client_id", "client_secret"].filter(field).map((key) => [key, field(key)]);
    const scopes = field("scopes") ? commaList(field("scopes")) : undefined;
    if (!exists) await api("PUT /api/test-accounts/{name}", { name }, { type, scopes, ...Object.fromEntries(given) });
    // A password is pinned to the connectors that use the account when it is made.
    await attach(connector, name);
    if (!exists && type === "password") await generate(name, field("username"));
  }
  return (
    <Form submit={exists ? "Use this account" : "Set up account"} needs={exists ? "editor" : "admin"} onSubmit={save}>
      <Input
        label="Account name"
        required
        list="accounts"
        placeholder="customer"
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <datalist id="accounts">
        {accounts?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {!exists && (
        <>
          <Select
            label="Signs in with"
            options={TYPES}
            value={type}
            onChange={({ target }) => setType(target.value as Type)}
          />
          {type === "password" && <Input label="Username" name="username" required />}
          {type === "bearer" && <Input label="Token" name="token" type="password" required />}
          {type === "client_credentials" && <Input label="Client id" name="client_id" required />}
          {type === "client_credentials" && (
            <Input label="Client secret" name="client_secret" type="password" required />
          )}
          {type !== "bearer" && <Input label="Scopes" name="scopes" placeholder="Optional" />}
        </>
      )}
    </Form>
  );
}
