import { api } from "../api/client";
import { Form, Input } from "../ui/controls";
import { Page } from "../ui/page";

export function SignIn() {
  async function signIn(field: (name: string) => string) {
    await api("POST /api/session", {}, { token: field("token") });
    location.reload();
  }
  return (
    <main className="centered">
      <Page
        title="Sign in to toolvouch"
        description="Open the link that the server printed when it started, or enter a token."
      >
        <div className="card">
          <Form submitLabel="Sign in" requiredRole="viewer" onSubmit={signIn}>
            <Input
              label="Token"
              name="token"
              type="password"
              required
              hint="To create one, run: toolvouch token create --role admin"
            />
          </Form>
        </div>
      </Page>
    </main>
  );
}
