/** Saves a change on top of a connector's latest version, so that other people's changes are kept. */

import { api, ApiError, type Api } from "../../api/client";
import { apiQuery } from "../../api/queries";
import { queryClient } from "../../api/query-client";
import { asRecord, canonicalJson } from "../../format";
import { merge } from "../../merge";

const MAX_ATTEMPTS = 3;

async function onLatest(name: string, draft: boolean, save: (latest: Api["Connector"]) => Promise<Api["Saved"]>) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await save(await api("GET /api/connectors/{name}", { name, draft }));
    } catch (error) {
      if (attempt === MAX_ATTEMPTS || !(error instanceof ApiError && error.code === "conflict")) throw error;
    }
  }
}

/** Shows a saved version at once. Otherwise the old one would return until the connector is refetched. */
export async function showSaved(saved: Api["Saved"], isDraft: boolean) {
  const params = isDraft ? { name: saved.name, draft: true } : { name: saved.name };
  const { queryKey } = apiQuery("GET /api/connectors/{name}", params);
  await queryClient.cancelQueries({ queryKey, exact: true });
  queryClient.setQueryData(queryKey, saved);
  return saved;
}

type Change<T> = (latest: T) => T;

export async function updateDraft(name: string, change: Change<Api["Definition"]>) {
  const saved = await onLatest(name, true, ({ definition, latestVersion }) =>
    api("PUT /api/connectors/{name}", { name, draft: true, base_version: latestVersion }, change(definition)),
  );
  return showSaved(saved, true);
}

/** Changes the active version, or the draft if none is active. A draft beside it stays, and gets the change too. */
export async function updateDefinition(name: string, change: Change<Api["Definition"]>) {
  let before: Api["Definition"] = {};
  const saved = await onLatest(name, false, ({ definition, activeVersion, latestVersion }) => {
    before = definition;
    const params = { name, draft: activeVersion == null, keep_draft: true, base_version: latestVersion };
    return api("PUT /api/connectors/{name}", params, change(definition));
  });
  const hasDraft = saved.activeVersion != null && saved.draftVersion != null;
  if (!hasDraft || canonicalJson(before) === canonicalJson(saved.definition)) return showSaved(saved, false);
  // Otherwise, activating the draft would undo the change.
  const { draftVersion, latestVersion } = await updateDraft(name, (draft) =>
    asRecord(merge(before, draft, saved.definition).value),
  );
  return showSaved({ ...saved, draftVersion, latestVersion }, false);
}

export async function updateFixtures(name: string, change: Change<Api["Fixtures"]>) {
  const saved = await onLatest(name, false, ({ definition, activeVersion, latestVersion }) => {
    const params = { name, draft: activeVersion == null, base_version: latestVersion };
    return api("PUT /api/connectors/{name}/fixtures", params, change(definition.fixtures ?? {}));
  });
  return showSaved(saved, false);
}

export function describeSaved(saved: Api["Saved"]) {
  const { version, changed, draftVersion, missingSecrets, missingChannels, pendingUses } = saved;
  const sentences = [
    changed ? `Saved as version ${version}.` : `Saved. Nothing differs from version ${version}.`,
    draftVersion != null && draftVersion !== version && `The draft is kept, as version ${draftVersion}.`,
    missingSecrets.length > 0 && `Missing secrets: ${missingSecrets.join(", ")}. Set them under Settings.`,
    missingChannels.length > 0 && `There is no alert channel named ${missingChannels.join(" or ")}.`,
    pendingUses.length > 0 && "An admin must allow its credential uses.",
  ];
  return sentences.filter(Boolean).join(" ");
}
