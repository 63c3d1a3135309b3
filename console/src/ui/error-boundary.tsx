import { Component, type ReactNode } from "react";
import { ErrorMessage } from "./page";

/** Keeps the navigation usable when a view fails to render, for example when an upgrade has removed its script. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    const { error } = this.state;
    return error ? (
      <ErrorMessage error={new Error(`This page cannot be shown (${error.message}). Reload the page.`)} />
    ) : (
      this.props.children
    );
  }
}
