import { useState } from "react";
import { api, type Api } from "../../api/client";
import { FormSection } from "../../form/form-section";
import { JsonInput } from "../../form/json-input";
import { asRecord } from "../../format";
import { ActionButton, Form, Input } from "../../ui/controls";

const CREDENTIALS = { token: "New token", client_secret: "New client secret", password: "New password value" };

/** Corrects a test account, renews its credentials, or deletes it. */
export function AccountSettings({ account }: { account: Api["TestAccount"] }) {
  const { name, definition, declaredIn, connectors, passwordSetAt, grants } = account;
  const [edited, setEdited] = useState<unknown>();
  const credentials = Object.entries(CREDENTIALS).filter(([key]) => key in definition);
  async function save(field: (name: string) => string) {
    const renewed = credentials.filter(([key]) => field(key)).map(([key]) => [key, field(key)]);
    const body = { ...asRecord(edited ?? definition), ...Object.fromEntries(renewed) };
    await api("PUT /api/test-accounts/{name}", { name }, body);
    setEdited(undefined);
    return "Saved.";
  }
  const users = connectors.length > 0 ? ` ${connectors.join(" and ")} will not be able to sign in.` : "";
  return (
    <FormSection summary="Change this account">
      {declaredIn === "api" ? (
        <Form submitLabel="Save account" requiredRole="admin" resetOnSuccess onSubmit={save}>
          <div className="field">
            <JsonInput aria-label="Account as JSON" required value={edited ?? definition} onValue={setEdited} />
          </div>
          {credentials.map(([key, label]) => (
            <Input key={key} label={label} name={key} type="password" placeholder="Unchanged" />
          ))}
        </Form>
      ) : (
        <p className="muted">Its settings are in {declaredIn === "suite" ? "the suite file" : "its connector"}.</p>
      )}
      <div className="row">
        {passwordSetAt && (
          <ActionButton
            requiredRole="admin"
            confirm={`Delete the generated password of ${name}?`}
            action={() => api("DELETE /api/test-accounts/{name}/password", { name })}
          >
            Delete password
          </ActionButton>
        )}
        {grants.length > 0 && (
          <ActionButton
            requiredRole="admin"
            confirm={`Delete the stored consent of ${name}?`}
            action={() => api("DELETE /api/test-accounts/{name}/consent", { name })}
          >
            Delete consent
          </ActionButton>
        )}
        {declaredIn === "api" && (
          <ActionButton
            requiredRole="admin"
            confirm={`Delete ${name}, with its password and consent?${users}`}
            action={() => api("DELETE /api/test-accounts/{name}", { name })}
          >
            Delete account
          </ActionButton>
        )}
      </div>
    </FormSection>
  );
}
