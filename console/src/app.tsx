import { useQuery } from "@tanstack/react-query";
import { useEffect, type ComponentType } from "react";
import { subscribeToChanges } from "./api/change-feed";
import { api } from "./api/client";
import { connection } from "./api/connection";
import { Identity } from "./api/identity";
import { apiQuery } from "./api/queries";
import logo from "./logo.svg";
import { href, Link, useRoute } from "./router";
import { Boundary } from "./ui/boundary";
import { Action } from "./ui/controls";
import { Icon, type IconName } from "./ui/icon";
import { Loaded } from "./ui/page";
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

async function signOut() {
  await api("DELETE /api/session", {});
  sessionStorage.clear();
  location.assign("/");
}

export function App() {
  const me = useQuery(apiQuery("GET /api/me", {}));
  const state = connection.use();
  const [section = ""] = useRoute().segments;
  const isSignedIn = me.data !== undefined;
  useEffect(() => (isSignedIn ? subscribeToChanges() : undefined), [isSignedIn]);
  if (state === "signed_out") return <SignIn />;
  const View = VIEWS.find(([path]) => path === section)?.[3] ?? Overview;
  return (
    <Identity value={me.data}>
      <div className="shell">
        <header className="side">
          <div>
            <a className="skip button" href="#view">
              Skip to the view
            </a>
            <span className="brand">
              <img src={logo} alt="" width={22} height={22} />
              toolvouch
            </span>
            <nav className="menu" aria-label="Views">
              {VIEWS.map(([path, label, icon]) => (
                <Link key={path} to={href([path])} aria-current={path === section ? "page" : undefined}>
                  <Icon name={icon} />
                  {label}
                </Link>
              ))}
            </nav>
            <footer>
              {me.data && (
                <small>
                  {me.data.role} in {me.data.workspace}
                </small>
              )}
              <Action className="slim" needs="viewer" run={signOut}>
                Sign out
              </Action>
            </footer>
          </div>
        </header>
        <main id="view" tabIndex={-1}>
          {state === "lost" && (
            <p role="alert" className="note blocked banner">
              <strong>The connection to the server is lost.</strong> What you see may be out of date. Reconnecting…
            </p>
          )}
          <Boundary key={section}>
            <Loaded of={me}>{() => <View />}</Loaded>
          </Boundary>
        </main>
      </div>
    </Identity>
  );
}
