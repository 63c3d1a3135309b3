import { bundle } from "../link";
import { AbortController, AbortSignal, whenAborted } from "../web/abort";
import { CustomEvent, Event, EventTarget } from "../web/events";

export default bundle(() => ({ Event, CustomEvent, EventTarget, AbortController, AbortSignal, whenAborted }));
