ordeal: 1
vars: {bugs: "twice,admin,status,route,forgets"}
service:
  driver: http
  cwd: "{{dir}}"
  timeout: 60s
  env: {PORT: "{{port}}", BANK: "{{link.bank}}", KEY: "{{env.SHOP_KEY}}"}
old: {run: [python3, -IS, "{{plan_dir}}/shop.py", ""]}
new: {run: [python3, -IS, "{{plan_dir}}/shop.py", "{{var.bugs}}"]}
links:
  bank: {stub: {"*": {}}}
interface: {send: GET /about}
state:
  orders: {send: GET /count, view: .body}
operations:
  buy: {send: GET /buy}
  me: {send: GET /me}
  hello: {send: GET /hello}
faults:
  stop: {kind: stop}
story: {length: 6}
