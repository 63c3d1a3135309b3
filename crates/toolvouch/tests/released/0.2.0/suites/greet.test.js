test("greets by name", () => {
  expect(res.messages).to.have.length(1);
  assert.include(res.getText(), "Ada");
});
