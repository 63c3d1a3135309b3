/// <reference path="../../types/script.d.ts" />

test("is one message from the user", () => {
  expect(res.messages.map((message) => message.role)).to.deep.equal(["user"]);
});

test("names the city", () => {
  assert.include(res.getText(), "Oslo");
});
