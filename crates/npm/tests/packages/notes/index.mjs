const needs = (name) => ({ type: "object", required: [name], properties: { [name]: { type: "string" } } });

export const addNote = {
  description: "Adds a note",
  inputSchema: needs("text"),
  execute: ({ text }) => ({ note: { id: "n1", text } }),
};

export const deleteNote = { inputSchema: needs("id"), execute: ({ id }) => ({ deleted: id }) };

export const unlisted = { description: "Is not in the tpmjs field", execute: () => "here" };
