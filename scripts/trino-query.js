// The least that Trino's protocol needs, for the server in TIEOUT_TRINO.

/** How many rows a query gives. */
export async function countRows(sql) {
  const headers = { 'X-Trino-User': 'tieout' };
  const start = `${new URL(process.env.TIEOUT_TRINO).origin}/v1/statement`;
  let reply = await fetch(start, { method: 'POST', headers, body: sql });
  for (let rows = 0; ; ) {
    const { data = [], error, nextUri } = await reply.json();
    if (error) throw new Error(error.message);
    rows += data.length;
    if (!nextUri) return rows;
    reply = await fetch(nextUri, { headers });
  }
}
