# With Node 22: `npm install && npm start`. Then, in another terminal:
#   toolvouch login customer     once; sign in as test-customer-1 with open-sesame
#   toolvouch check
# `npm start -- --wrong-order` makes the shop answer with another order. Its provider forgets consents when it stops.
accounts:
  customer: { type: oauth, scopes: [orders.read] }
  # Or, with no consent by hand:
  # customer: { type: password, username: test-customer-1, password: "${SHOP_PASSWORD}" }

connectors:
  shop:
    url: "${SHOP_URL:-http://127.0.0.1:4100}/mcp"
    auth: customer
    fixtures:
      calls:
        - { tool: list_orders, expect: { min_items: 2 } }
        - tool: get_order_status
          label: AB-77 has shipped
          args: { order_number: AB-77 }
          expect: { contains: [AB-77, shipped] }
        - { tool: get_order_status, label: Another customer's order is refused, args: { order_number: CD-12 }, expect_error: true }
      identity: { subject: test-customer-1 }
      widgets: { sign_in_form: true }
