import { useQuery } from "@tanstack/react-query";
import { useEffect, type ComponentType } from "react";
import { subscribeToChanges } from "./api/change-feed";
import { api } from "./api/client";
import { connection } from "./api/connection";
import { IdentityContext } from "./api/identity";
import { apiQuery } from "./api/queries";
import logo from "./logo.svg";
import { href, Link, useRoute } from "./router";
import { ActionButton } from "./ui/controls";
import { ErrorBoundary } from "./ui/error-boundary";
import { Icon, type IconName } from "./ui/icon";
import { QueryResult } from "./ui/page";
import { Connections } from "./views/connections";
import { ToolEditor } from "./views/editor";
import { Health } from "./views/health";
import { Logs } from "./views/logs";
import { Overview } from "./views/overview";
import { Runs } from "./views/runs";
import { Settings } from "./views/settings";
import { SignIn } from "./views/sign-in";
import { Workbench } from "./views/workbench";

/** The server has the same paths, in crates/server/src/console.rs. */
const VIEWS: [path: string, label: string, IconName, ComponentType][] = [
  ["", "Overview", "overview", Overview],
  ["connections", "Connections", "plug", Connections],
  ["workbench", "Workbench", "play", Workbench],
  ["editor", "Tool editor", "code", ToolEditor],
  ["runs", "Runs", "check", Runs],
  ["logs", "Execution logs", "list", Logs],
  ["tool-health", "Health", "pulse", Health],
  ["settings", "Settings", "sliders", Settings],
];

/** The other views are about data that `toolvouch inspect` does not keep. */
const INSPECTOR_VIEWS = ["workbench", "logs"];

async function signOut() {
  await api("DELETE /api/session", {});
  sessionStorage.clear();
  location.assign("/");
}

export function App() {
  const identity = useQuery(apiQuery("GET /api/me", {}));
  const connectionState = connection.use();
  const [section = ""] = useRoute().segments;
  const isSignedIn = identity.data !== undefined;
  useEffect(() => (isSignedIn ? subscribeToChanges() : undefined), [isSignedIn]);
  if (connectionState === "signed_out") return <SignIn />;
  const suite = identity.data?.inspecting?.suite;
  const current = suite ? section || "workbench" : section;
  const View = VIEWS.find(([path]) => path === current)?.[3] ?? Overview;
  const offered = VIEWS.filter(([path]) => !suite || INSPECTOR_VIEWS.includes(path));
  return (
    <IdentityContext value={identity.data}>
      <div className={suite ? "shell inspecting" : "shell"}>
        <header className="sidebar">
          <div>
            <a className="skip-link button" href="#view">
              Skip to content
            </a>
            <span className="brand">
              <img src={logo} alt="" width={22} height={22} />
              toolvouch
            </span>
            <nav className="menu" aria-label="Views">
              {offered.map(([path, label, icon]) => (
                <Link key={path} to={href([path])} aria-current={path === current ? "page" : undefined}>
                  <Icon name={icon} />
                  {label}
                </Link>
              ))}
            </nav>
            <footer>
              {suite ? (
                <small>
                  Saves to <code>{suite}</code>
                </small>
              ) : (
                <>
                  {identity.data && (
                    <small>
                      <span className="line">Workspace: {identity.data.workspace}</span>
                      <span className="line">Role: {identity.data.role}</span>
                    </small>
                  )}
                  <ActionButton className="compact" requiredRole="viewer" action={signOut}>
                    Sign out
                  </ActionButton>
                </>
              )}
            </footer>
          </div>
        </header>
        <main id="view" tabIndex={-1}>
          {connectionState === "lost" && (
            <p role="alert" className="note warning banner">
              <strong>The connection to the server was lost.</strong> This page may be out of date. Reconnecting…
            </p>
          )}
          <ErrorBoundary key={current}>
            <QueryResult query={identity}>{() => <View />}</QueryResult>
          </ErrorBoundary>
        </main>
      </div>
    </IdentityContext>
  );
}
