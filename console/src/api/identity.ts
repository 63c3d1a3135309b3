import { createContext, useContext } from "react";
import type { Api } from "./client";

export const IdentityContext = createContext<Api["Identity"] | undefined>(undefined);

const ROLES = ["viewer", "editor", "admin", "operator"] as const;
export type Role = (typeof ROLES)[number];

/** Whether the user has at least this role. It only enables controls: the server enforces permissions. */
export function useHasRole(minimum: Role): boolean {
  const role = useContext(IdentityContext)?.role;
  return ROLES.findIndex((name) => name === role) >= ROLES.indexOf(minimum);
}

/** The suite file that work is saved to, if the server was started by `toolvouch inspect`. */
export const useInspectedSuite = () => useContext(IdentityContext)?.inspecting?.suite;
