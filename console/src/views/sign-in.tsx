import { api, ApiError, isUnauthenticated } from "../api/client";
import { Form, Input } from "../ui/controls";
import { Page } from "../ui/page";

export function SignIn() {
  async function signIn(field: (name: string) => string) {
    await api("POST /api/session", {}, { token: field("token") }).catch((error: unknown) => {
      if (!isUnauthenticated(error)) throw error;
      const fix = "Check that you copied all of it, or ask an admin for a new one.";
      throw new ApiError({ message: "This token is unknown, or has been revoked", fix });
    });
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
