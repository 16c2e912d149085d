<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>@APP_ID@</id>
  <name>Oriel</name>
  <summary>@SUMMARY@</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT OR Apache-2.0</project_license>
  <developer_name>The Oriel contributors</developer_name>
  <description>
    <p>
      Oriel is a terminal with tabs and splits whose sessions outlive its window. With your
      permission, a coding agent can read the cells that you see, tell whether a job is working,
      waiting or done, type, and save a picture or a replay.
    </p>
    <p>Oriel contains no agent, holds no model keys and listens on no network.</p>
  </description>
  <url type="homepage">@HOMEPAGE@</url>
  <url type="bugtracker">@HOMEPAGE@/issues</url>
  <launchable type="desktop-id">oriel.desktop</launchable>
  <provides>
    <binary>oriel</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="@VERSION@" date="@DATE@"/>
  </releases>
</component>
