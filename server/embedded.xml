<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/">
    <file>schema/migrations/001-create.sql</file>
    <file>schema/migrations/002-contents.sql</file>
    <file>schema/openapi.yaml</file>
    <file>server/store/documents.sql</file>

    <file alias="server/web/chart.js">chart.js/chart.min.js</file>
    <file>server/web/index.html</file>
    <file>server/web/icon.svg</file>
    <file>server/web/style.css</file>
    <file>server/web/app.js</file>
    <file>server/web/lib/address.js</file>
    <file>server/web/lib/api.js</file>
    <file>server/web/lib/dom.js</file>
    <file>server/web/lib/format.js</file>
    <file>server/web/lib/live.js</file>
    <file>server/web/lib/session.js</file>
    <file>server/web/parts/charts.js</file>
    <file>server/web/parts/controls.js</file>
    <file>server/web/parts/heatmap.js</file>
    <file>server/web/parts/jobs.js</file>
    <file>server/web/parts/layout.js</file>
    <file>server/web/parts/table.js</file>
    <file>server/web/parts/upload.js</file>
    <file>server/web/views/analysis.js</file>
    <file>server/web/views/boundary.js</file>
    <file>server/web/views/columns.js</file>
    <file>server/web/views/compare.js</file>
    <file>server/web/views/course.js</file>
    <file>server/web/views/dataset.js</file>
    <file>server/web/views/datasets.js</file>
    <file>server/web/views/job.js</file>
    <file>server/web/views/jobs.js</file>
    <file>server/web/views/model.js</file>
    <file>server/web/views/models.js</file>
    <file>server/web/views/pool.js</file>
    <file>server/web/views/predict.js</file>
    <file>server/web/views/profile.js</file>
    <file>server/web/views/report.js</file>
    <file>server/web/views/search.js</file>
    <file>server/web/views/settings.js</file>
    <file>server/web/views/signin.js</file>
    <file>server/web/views/start.js</file>
    <file>server/web/views/train.js</file>
  </gresource>
</gresources>
