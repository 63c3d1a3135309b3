export * from "an-optional-peer";
