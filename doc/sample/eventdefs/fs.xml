<?xml version="1.0"?>
<facility name="fs">
  <event name="exec">
    <field name="filename"><string/></field>
  </event>
  <event name="open">
    <field name="fd"><int/></field>
    <field name="filename"><string/></field>
  </event>
  <event name="close">
    <field name="fd"><uint/></field>
  </event>
  <event name="read">
    <field name="fd"><uint/></field>
    <field name="count"><size_t/></field>
  </event>
  <event name="write">
    <field name="fd"><uint/></field>
    <field name="count"><size_t/></field>
  </event>
</facility>
