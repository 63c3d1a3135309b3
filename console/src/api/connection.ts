import { createStore } from "../store";

/** The state of the connection to the server. */
export const connection = createStore<"connecting" | "live" | "lost" | "signed_out">("connecting");
