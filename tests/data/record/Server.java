import java.io.File;
import java.io.IOException;

/** Runs Hot's loop for ever, and creates the file "ready" once that is warm. */
public class Server {
    public static void main(String[] arguments) throws IOException {
        for (int i = 0; i < 20000; i++) {
            Hot.spin(1000);
        }
        new File("ready").createNewFile();
        while (true) {
            Hot.spin(100000);
        }
    }
}
