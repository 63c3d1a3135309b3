import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

/** A mutation whose request is aborted by `cancel`, by the next `mutate`, and when the component unmounts. */
export function useCancellableMutation<Data, Variables>(
  request: (variables: Variables, signal: AbortSignal) => Promise<Data>,
) {
  const controller = useRef<AbortController>(null);
  const cancel = () => controller.current?.abort();
  useEffect(() => cancel, []);
  const { mutate, data, variables, isPending, error } = useMutation({
    mutationFn(variables: Variables) {
      cancel();
      controller.current = new AbortController();
      return request(variables, controller.current.signal);
    },
  });
  const isCancelled = error?.name === "AbortError";
  return { mutate, cancel, data, variables, isPending, isCancelled, error: isCancelled ? null : error };
}
