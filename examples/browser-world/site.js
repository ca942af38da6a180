// A small site to try the world on, and a second one that is not on its allowlist. Both are on 127.0.0.1.
import { once } from 'node:events';
import { createServer } from 'node:http';

const STYLE = `
  body { margin: 0; background: #f6f4ef; color: #22252b; font: 15px/1.4 system-ui, sans-serif }
  header { display: flex; gap: 20px; padding: 14px 32px; background: #17483f; color: #fff }
  header strong { flex: 1 } header a { color: inherit }
  main { width: 480px; margin: 20px auto } h1 { margin: 0 0 12px; font-size: 24px }
  label { display: block; margin: 12px 0 4px; font-weight: 600 }
  input, button { padding: 8px 12px; border: 1px solid #8b8f98; border-radius: 6px; background: #fff; font: inherit }
  input { width: 300px; caret-animation: manual } ul { margin: 20px 0; line-height: 2.6 }
  [type=submit] { margin-bottom: 40px; border: 0; background: #17483f; color: #fff }`;

/** @type {(title: string, body: string) => string} */
const page = (title, body) => `<!doctype html>
<html lang="en"><meta charset="utf-8"><title>${title}</title><style>${STYLE}</style>${body}</html>`;

/** @param {string} text */
const escaped = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

/** @param {string} partner */
const form = (partner) => `
  <header><strong>Harbour Ferries</strong><a href="${partner}">Hotels</a><a href="/offers">Offers</a></header>
  <main><h1>Book a crossing</h1>
  <form method="post" action="/book">
    <label for="name">Name</label><input id="name" name="name" required>
    <label for="email">Email</label><input id="email" name="email" type="email" required>
    <button type="reset">Clear the form</button>
    <label for="password">Password</label><input id="password" name="password" type="password" required>
    <ul><li>Be at the pier 20 minutes early.<li>Bicycles and dogs travel free.<li>The café opens at seven.
    <li>A storm may delay a crossing.<li>A ticket can be changed once.</ul>
    <button type="submit">Book</button>
  </form></main>`;

/** @param {import('node:http').RequestListener} answer */
async function listen(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  return `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/`;
}

const HTML = { 'content-type': 'text/html' };

/** Resolves with the site's address. */
export async function serveSite() {
  const partner = await listen((_, response) => {
    response.writeHead(200, HTML).end(page('Hotels', '<main><h1>Hotels by the pier</h1></main>'));
  });
  return listen((request, response) => {
    if (request.url === '/offers')
      return void response.writeHead(302, { location: `${partner}offers` }).end();
    if (request.method !== 'POST')
      return void response.writeHead(200, HTML).end(page('Harbour Ferries', form(partner)));
    let body = '';
    request.on('data', (part) => (body += String(part)));
    request.on('end', () => {
      const fields = new URLSearchParams(body);
      const who = escaped(`${fields.get('name')} (${fields.get('email')})`);
      response.writeHead(200, HTML).end(page('Booked', `<main><h1>Booked for ${who}</h1></main>`));
    });
  });
}
