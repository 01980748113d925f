<?xml version="1.0" encoding="UTF-8"?>
<bodydef version="1.0">
  <bodies>
    <body name="sail" dynamic="true">
      <fixture density="2" friction="0.25" restitution="0.5" filter_categoryBits="2"
               filter_groupIndex="0" filter_maskBits="7" isSensor="false" type="POLYGON">
        <polygon><vertex x="0" y="0"/><vertex x="0" y="-40"/><vertex x="30" y="0"/></polygon>
      </fixture>
      <fixture isSensor="true" type="CIRCLE"><circle r="10" x="5" y="-50"/></fixture>
    </body>
  </bodies>
  <metadata><ptm_ratio></ptm_ratio></metadata>
</bodydef>
