import { api } from "../api/client";
import { Form, Input } from "../ui/controls";
import { Page } from "../ui/page";

export function SignIn() {
  async function signIn(field: (name: string) => string) {
    await api("POST /api/session", {}, { token: field("token") });
    location.reload();
  }
  return (
    <main className="alone">
      <Page title="Sign in to toolvouch" about="Open the link that the server printed at its start, or give a token.">
        <div className="card">
          <Form submit="Sign in" needs="viewer" onSubmit={signIn}>
            <Input
              label="Token"
              name="token"
              type="password"
              required
              hint="To make one: toolvouch token create --role admin"
            />
          </Form>
        </div>
      </Page>
    </main>
  );
}
