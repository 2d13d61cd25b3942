import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** As client.py, with JDBC. */
public class Client {
  public static void main(String[] statements) throws SQLException {
    String url = "jdbc:postgresql://" + System.getenv("ADDRESS") + "/postgres?user=postgres&prepareThreshold=1";
    try (Connection link = DriverManager.getConnection(url)) {
      for (String text : statements) {
        try (PreparedStatement statement = link.prepareStatement(text)) {
          ResultSet rows = statement.execute() ? statement.getResultSet() : null;
          System.out.print((rows != null && rows.next() ? rows.getString(1) : "ok") + " ");
        } catch (SQLException error) {
          System.out.print((link.isClosed() ? "lost" : error.getSQLState()) + " ");
          if (link.isClosed()) break;
        }
      }
    }
  }
}
