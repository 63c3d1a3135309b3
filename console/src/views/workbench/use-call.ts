import { api, stream, type Api } from "../../api/client";
import { useTask, type TaskContext } from "../../api/task";
import { asText } from "../../format";
import type { Call, CompletedCall } from "./capabilities";

interface Request {
  call: Call;
  timeout?: string;
  id: string;
}

export function useCall(key: string, { name, activeVersion }: Api["Connector"], onCompleted: (call: Call) => void) {
  async function send({ call, timeout, id }: Request, { signal, report }: TaskContext<string>): Promise<CompletedCall> {
    const body = { ...call, timeout, call_id: id, transcript: true };
    const onEvent = (_: string, message: unknown) => report(() => asText(message));
    const params = { name, draft: activeVersion == null };
    const response = await stream("POST /api/connectors/{name}/call", params, body, { signal, onEvent });
    onCompleted(call);
    return { call, timeout, response };
  }
  const task = useTask(key, send);
  /** Closing the connection also cancels the call, but then its transcript never arrives. */
  const cancel = () => void api("DELETE /api/calls/{id}", { id: task.variables?.id ?? "" }).catch(task.cancel);
  const start = (call: Call, timeout?: string) => task.start({ call, timeout, id: String(Math.random()).slice(2) });
  return { ...task, start, cancel, isCancelled: task.isCancelled || task.data?.response.cancelled === true };
}
