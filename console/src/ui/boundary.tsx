import { Component, type ReactNode } from "react";
import { Problem } from "./page";

/** Keeps the navigation when a view cannot be drawn, as when its script is gone after an upgrade. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    const { error } = this.state;
    return error ? (
      <Problem error={new Error(`This cannot be shown (${error.message}). Reload the page.`)} />
    ) : (
      this.props.children
    );
  }
}
