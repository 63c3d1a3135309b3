import { createRoot } from "react-dom/client";
import { App } from "./app";
import "./styles/tokens.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/data.css";

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
