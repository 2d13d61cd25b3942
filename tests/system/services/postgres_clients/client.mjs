// As client.py, with node-postgres. Each statement is prepared under a name, so a repeated one is not parsed again.
import pg from 'pg';

const statements = process.argv.slice(2);
const client = new pg.Client(process.env.DB);
client.on('error', () => {});
await client.connect();
for (const text of statements) {
  const answer = await client.query({ text, name: `s${statements.indexOf(text)}`, rowMode: 'array' }).then(
    (result) => result.rows[0]?.[0] ?? 'ok',
    (error) => (error instanceof pg.DatabaseError ? error.code : 'lost'),
  );
  process.stdout.write(`${answer} `);
  if (answer === 'lost') break;
}
await client.end();
