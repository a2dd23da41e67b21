"""A report as a whole workbook."""

from etsbook.excel.about import write_about
from etsbook.excel.book import Book
from etsbook.excel.charts import ChartWriter
from etsbook.excel.checks import write_data_extras
from etsbook.excel.formulas import ACTUALS
from etsbook.excel.layout import Layout, spare_rows_for
from etsbook.excel.listings import write_listing
from etsbook.excel.stages import StageWriter
from etsbook.excel.summary import SummaryWriter
from etsbook.report import Report


def workbook_bytes(report: Report, spare_rows: int | None = None) -> bytes:
    book = Book(report.history.name)
    write_report(book, report, spare_rows)
    return book.finish()


def write_report(book: Book, report: Report, spare_rows: int | None) -> None:
    spare = spare_rows_for(report.season_length, spare_rows)
    layout = Layout(report.values.calculation, len(report.history.values), spare)
    writer = StageWriter(book, layout, report)
    charts = ChartWriter(writer)
    SummaryWriter(writer, charts).write()
    for plan in layout.sheets:
        sheet, corner = writer.write(plan)
        charts.draw(sheet, corner, plan.stage.charts)
        if plan.stage.title == layout.data.sheet:
            write_data_extras(writer, sheet)
    for listing in report.listings:
        write_listing(book, listing)
    write_about(writer)
    charts.write_helper()
    book.define(ACTUALS, layout.data)
    typed = [one.name for one in layout.calculation.typed if one.span]
    for name in (*layout.named, *typed):
        book.define(name, layout.places[name])
