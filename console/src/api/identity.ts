import { createContext, useContext } from "react";
import type { Api } from "./client";

export const Identity = createContext<Api["Identity"] | undefined>(undefined);

const RANKS = ["viewer", "editor", "admin", "operator"] as const;
export type Rank = (typeof RANKS)[number];

/** Only for what to offer: the server decides what is allowed. */
export function useMay(least: Rank): boolean {
  const role = useContext(Identity)?.role;
  return RANKS.findIndex((rank) => rank === role) >= RANKS.indexOf(least);
}
