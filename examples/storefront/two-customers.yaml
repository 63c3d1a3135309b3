# yaml-language-server: $schema=../../schema/toolvouch.schema.json
#
# With the shop running (`npm start`): `SHOP_PASSWORD=open-sesame toolvouch check two-customers.yaml`.
# Both customers sign in through a headless browser. `npm start -- --leak` makes the shop give any order to any customer.
accounts:
  first: { type: password, username: test-customer-1, password: "${SHOP_PASSWORD}", scopes: [orders.read] }
  second: { type: password, username: test-customer-2, password: "${SHOP_PASSWORD}", scopes: [orders.read] }

connectors:
  shop:
    url: "${SHOP_URL:-http://127.0.0.1:4100}/mcp"
    auth: first
    identities:
      second: { auth: second }
    fixtures:
      scenarios:
        - name: customers are kept apart
          steps:
            - label: the first customer lists their own orders
              tool: list_orders
              capture: { first_order: "$.orders[0].number" }
              select: $.orders[*].customer
              expect: { one_of: [test-customer-1] }
            - label: the second customer lists their own orders
              as: second
              tool: list_orders
              capture: { second_order: "$.orders[0].number" }
              select: $.orders[*].customer
              expect: { one_of: [test-customer-2] }
            - label: the second customer reads their own order
              as: second
              tool: get_order_status
              args: { order_number: "{{second_order}}" }
              expect: { subset: { number: "{{second_order}}" } }
            - label: the second customer cannot read the first one's order
              as: second
              tool: get_order_status
              args: { order_number: "{{first_order}}" }
              expect_error: true
              expect: { contains: There is no order }
            - label: the first customer cannot read the second one's order
              tool: get_order_status
              args: { order_number: "{{second_order}}" }
              expect_error: true
              expect: { contains: There is no order }

        - name: a visitor must sign in
          steps:
            - { as: anonymous, tool: list_orders, expect_status: 401 }
