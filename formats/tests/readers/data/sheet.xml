<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>
<row r="1"><c r="A1" t="inlineStr"><is><t>Orders in March</t></is></c></row>
<row r="3"><c r="A3" t="inlineStr"><is><t>Case ID</t></is></c><c r="B3" t="inlineStr"><is><t>Activity</t></is></c><c r="C3" t="inlineStr"><is><t>Time</t></is></c><c r="D3" t="inlineStr"><is><t>amount</t></is></c></row>
<row r="4"><c r="A4"><v>7300021234567</v></c><c r="B4" t="inlineStr"><is><t>order</t></is></c><c r="C4" s="1"><v>45364.375</v></c><c r="D4"><v>0.30000000000000004</v></c></row>
<row r="5"><c r="B5" t="inlineStr"><is><t>pay</t></is></c><c r="C5" s="1"><v>45365</v></c><c r="D5" t="b"><v>1</v></c></row>
</sheetData><mergeCells><mergeCell ref="A4:A5"/></mergeCells></worksheet>
