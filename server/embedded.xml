<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/">
    <file>schema/migrations/001-create.sql</file>
    <file>schema/openapi.yaml</file>
    <file>server/store/documents.sql</file>
    <file>server/web/app.js</file>
    <file>server/web/index.html</file>
    <file>server/web/style.css</file>
  </gresource>
</gresources>
