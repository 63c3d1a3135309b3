/// <reference path="../../types/script.d.ts" />

test("is JSON", () => {
  expect(res.contents[0].mimeType).to.equal("application/json");
});

test("lists the cities in order", () => {
  console.log("Cities:", res.body);
  expect(res.body).to.include("Oslo").and.to.deep.equal(res.body.toSorted());
});
