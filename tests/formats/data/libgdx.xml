<?xml version="1.0" encoding="UTF-8"?>
<bodydef>
  <body name="sail">
    <is_dynamic/>
    <fixture>
      <density>2</density>
      <friction>0.25</friction>
      <restitution>0.5</restitution>
      <filter_category_bits>2</filter_category_bits>
      <filter_mask_bits>7</filter_mask_bits>
      <filter_group_index>0</filter_group_index>
      <polygon>0.0, 0.0, 30.0, 0.0, 0.0, 40.0</polygon>
    </fixture>
    <fixture>
      <is_sensor/>
      <circle r="10" x="5" y="50"/>
    </fixture>
  </body>
  <metadata><ptm_ratio>32</ptm_ratio></metadata>
</bodydef>
