import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, ApiError, type Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { asText, formatTime, splitList } from "../../format";
import { ActionButton, Form, Input, OneTimeSecret, Select } from "../../ui/controls";
import { Card, DescriptionList, QueryResult, WarningMessage } from "../../ui/page";
import { StatusBadge } from "../../ui/status-badge";
import { AccountSettings } from "./account-settings";
import { updateDefinition } from "./saving";

type AccountType = NonNullable<Api["AccountDefinition"]["type"]>;
const ACCOUNT_TYPES: [AccountType, string][] = [
  ["password", "Generated password"],
  ["oauth", "OAuth consent"],
  ["client_credentials", "Client ID and secret"],
  ["bearer", "Fixed token"],
];

export function TestAccount({ connector }: { connector: Api["Connector"] }) {
  const { auth, url } = connector.definition;
  const name = typeof auth === "string" ? auth : auth && connector.name;
  const account = useQuery(apiQuery("GET /api/test-accounts/{name}", name ? { name } : skipToken));
  const isDeleted = account.error instanceof ApiError && account.error.code === "not_found";
  const [password, setPassword] = useState<string>();
  const generatePassword = async (name: string, username?: string) =>
    setPassword((await api("POST /api/test-accounts/{name}/password", { name }, { username })).password);
  return (
    <Card title="Test account" description={`The account that checks use to sign in to ${asText(url)}.`}>
      {password && <OneTimeSecret label="password" value={password} />}
      {password && <p className="muted">Set it as this account's password at the service.</p>}
      {isDeleted && <WarningMessage>{`The account \`${name}\` does not exist. Set one up.`}</WarningMessage>}
      {name && !isDeleted ? (
        <QueryResult query={account}>
          {(account) => <AccountDetails account={account} connector={connector} generatePassword={generatePassword} />}
        </QueryResult>
      ) : (
        <AccountForm connector={connector} generatePassword={generatePassword} />
      )}
    </Card>
  );
}

interface Props {
  connector: Api["Connector"];
  generatePassword(name: string, username?: string): Promise<void>;
}

const setAuth = ({ name }: Api["Connector"], auth?: string) =>
  updateDefinition(name, (definition) => ({ ...definition, auth }));

function AccountDetails({ account, connector, generatePassword }: Props & { account: Api["TestAccount"] }) {
  const { name, username, consent, passwordSetAt, definition } = account;
  const giveConsent = async () =>
    location.assign((await api("POST /api/test-accounts/{name}/consent", { name }, { connector: connector.name })).url);
  return (
    <>
      <DescriptionList
        items={{
          Account: name,
          Type: definition.type,
          Username: username,
          "Password generated": passwordSetAt && formatTime(passwordSetAt),
          Consent: consent !== "not_needed" && <StatusBadge status={consent} />,
        }}
      />
      <div className="row">
        {consent !== "not_needed" && (
          <ActionButton primary={consent !== "given"} requiredRole="admin" action={giveConsent}>
            Give consent
          </ActionButton>
        )}
        {definition.type === "password" && (
          <ActionButton
            requiredRole="admin"
            confirm="Checks will fail until you set the new password at the service. Continue?"
            action={() => generatePassword(name, username ?? undefined)}
          >
            Generate new password
          </ActionButton>
        )}
        <ActionButton
          action={() => setAuth(connector)}
          confirm={`Stop using the account ${name} for ${connector.name}?`}
        >
          Stop using account
        </ActionButton>
      </div>
      <AccountSettings account={account} />
    </>
  );
}

function AccountForm({ connector, generatePassword }: Props) {
  const [type, setType] = useState<AccountType>("password");
  const [name, setName] = useState("");
  const accounts = useQuery(apiQuery("GET /api/test-accounts", { limit: 1000 })).data?.data;
  const exists = accounts?.some((account) => account.name === name);
  async function save(field: (name: string) => string) {
    const credentials = ["username", "token", "client_id", "client_secret"]
      .filter(field)
      .map((key) => [key, field(key)]);
    const scopes = field("scopes") ? splitList(field("scopes")) : undefined;
    if (!exists)
      await api("PUT /api/test-accounts/{name}", { name }, { type, scopes, ...Object.fromEntries(credentials) });
    // Attach first: a password is limited to the connectors that use the account when it is generated.
    await setAuth(connector, name);
    if (!exists && type === "password") await generatePassword(name, field("username"));
  }
  return (
    <Form
      submitLabel={exists ? "Use this account" : "Set up account"}
      requiredRole={exists ? "editor" : "admin"}
      onSubmit={save}
    >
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
            label="Sign-in method"
            options={ACCOUNT_TYPES}
            value={type}
            onChange={({ target }) => setType(target.value as AccountType)}
          />
          {type === "password" && <Input label="Username" name="username" required />}
          {type === "bearer" && <Input label="Token" name="token" type="password" required />}
          {type === "client_credentials" && <Input label="Client ID" name="client_id" required />}
          {type === "client_credentials" && (
            <Input label="Client secret" name="client_secret" type="password" required />
          )}
          {type !== "bearer" && <Input label="Scopes" name="scopes" placeholder="Optional" />}
        </>
      )}
    </Form>
  );
}
