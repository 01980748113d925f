<?xml version="1.0" encoding="UTF-8"?>
<tileset name="cave" tilewidth="10" tileheight="10" tilecount="4" columns="4">
 <image source="missing.png" width="40" height="10"/>
 <tile id="0"><properties><property name="collides" type="bool" value="true"/></properties></tile>
 <tile id="1">
  <objectgroup><object id="1" x="0" y="10"><polygon points="0,0 10,0 10,-5"/></object></objectgroup>
 </tile>
 <tile id="2"><properties><property name="unisolid" type="bool" value="true"/></properties></tile>
</tileset>
